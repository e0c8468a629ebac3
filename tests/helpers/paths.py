from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
MODELS = ROOT / "notebooks/models"
PROGRAM_FILES = sorted((Path(__file__).parent / "programs").glob("*.mlir"))
