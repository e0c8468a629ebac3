"""The notebooks that come with mlirnb."""

import shutil
from pathlib import Path

PACKAGE = Path(__file__).parent
FIRST_NOTEBOOK = "01-tour.ipynb"


def course_folder() -> Path:
    """A wheel holds it in the package, and a checkout beside it."""
    return PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"


def copy_course(folder: Path) -> Path:
    """Copies the notebooks that `folder` lacks, and gives the first. A file that is there is never touched."""
    source = course_folder()
    for file in source.rglob("*"):
        target = folder / (relative := file.relative_to(source))
        if file.is_file() and not target.exists() and not any(part[0] in "._" for part in relative.parts):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    return folder / FIRST_NOTEBOOK
