"""The notebooks that come with mlirnb, and a user's copy of them."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
FIRST_NOTEBOOK = "01-tour.ipynb"


def course_folder() -> Path:
    """A wheel holds it in the package, and a checkout beside it."""
    return PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"


def course_files() -> dict[str, Path]:
    """By their names within the course, such as `models/mlp.mlir`."""
    source = course_folder()
    return {
        file.relative_to(source).as_posix(): file
        for file in sorted(source.rglob("*"))
        if file.is_file() and not any(part[0] in "._" for part in file.relative_to(source).parts)
    }
