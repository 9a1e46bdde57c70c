"""The colours of cells, words and curves."""

# ARC's own: black, blue, red, green, yellow, grey, magenta, orange, sky blue and maroon.
ARC_COLOURS = (
    "#000000",
    "#0074D9",
    "#FF4136",
    "#2ECC40",
    "#FFDC00",
    "#AAAAAA",
    "#F012BE",
    "#FF851B",
    "#7FDBFF",
    "#870C25",
)
VALUE_COLOURS = ("#440154", "#46327E", "#365C8D", "#277F8E", "#1FA187", "#4AC16D", "#A0DA39", "#FDE725")  # viridis
SYMBOL_COLOURS = ("#77AADD", "#99DDFF", "#44BB99", "#BBCC33", "#EEDD88", "#EE8866", "#FFAABB", "#DDDDDD")  # Tol's light
WORD_COLOURS = {
    "red": "#E5352B",
    "yellow": "#FFD500",
    "green": "#2CA74B",
    "blue": "#1F6FD6",
    "purple": "#7B3FB5",
    "pink": "#FF9CCB",
    "orange": "#FF851B",
    "brown": "#8B5A2B",
    "grey": "#999999",
}
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#555555")  # Okabe and Ito
WRONG = "#E8290B"


def ink(colour: str) -> str:
    "Black or white, whichever can be read on `colour`."
    red, green, blue = bytes.fromhex(colour[1:])
    brightness = 0.299 * red + 0.587 * green + 0.114 * blue
    return "#000000" if brightness > 135 else "#FFFFFF"
