"""A finished profile, as `Result.profile` gives it."""

from ...files import PathLike, write_bytes
from .figures import Figures
from .page import head, section


class Profile(Figures):
    def save(self, path: PathLike) -> None:
        """Writes the page."""
        write_bytes(path, (head() + section(self)).encode())

    def _repr_html_(self) -> str:
        from .notebook import summary

        return summary(f"{self.name}: {self.cycles:,} cycles", self.slots, self.findings(), self)
