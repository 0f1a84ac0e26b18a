"""Which tabs the side tile has to offer."""

from gdstudio.document.snapshot import Snapshot
from gdstudio.files.project import View

Topics = dict[str, object]


def side_topics(snapshot: Snapshot, view: View) -> Topics:
    """The tabs that apply, each with what it is about."""
    many = snapshot.problem.parameters > 2
    topics = {
        "Values": many,
        "Parameters": many,
        "Runs": len(snapshot.runs) > 1,
        "Rate": any(entry.settings.schedule != "constant" for entry in snapshot.project.runs),
        "Sweep": view.sweep,
        "This step": view.inside,
    }
    return {title: topic for title, topic in topics.items() if topic}


def front_tab(topics: Topics, earlier: Topics, current: str) -> str:
    """A tab whose topic is new comes forward."""
    fresh = [title for title, topic in topics.items() if topic != earlier.get(title)]
    if not fresh and current in topics:
        return current
    return (fresh or list(topics) or [""])[-1]
