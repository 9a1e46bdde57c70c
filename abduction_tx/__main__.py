"""`python -m abduction_tx` is `abduction-tx`."""

from abduction_tx.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
