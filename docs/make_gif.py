"""Write docs/search.gif: the search that the scrubber opens on, a chosen success on rules never trained together."""

from pathlib import Path

from abduction_tx import load, viz
from abduction_tx.viz.scrubber import SHOWCASES

model = load("arc-short")
(episode,) = model.task.draw(1, "test", SHOWCASES["arc-short"])
viz.save_gif(viz.trace_search(model, episode, search="gradient"), Path(__file__).with_name("search.gif"))
