"""Which models Data set and Grid set against the first, and which row of that comparison is chosen."""

from viewshift.geometry.schemes import BASELINE, FIXED
from viewshift.models import spelling
from viewshift.models.references import ModelReference
from viewshift.panels.paired_charts import Focus
from viewshift.workspaces.controls import Choice, Control, Label, ModelChoice
from viewshift.workspaces.query import Request
from viewshift.workspaces.view_state import ModelRole, Setting, ViewState

AGAINST = Setting("against", "")  # one of the keys of `_OPTIONS`; empty until the user chooses
_OPTIONS = {
    "none": "One model",
    "second": "Two models",
    "controls": "Its controls",
    "opened": "All opened",
}
_ABOUT = (
    "What to set the model against. The controls of a classifier behind a camera are that classifier alone, and behind "
    "the torso rule."
)
_MODEL = Setting("compared model", 0)
_QUANTITY = Setting("compared quantity", "")
_GROUP = Setting("compared group", "")


def roles(state: ViewState) -> tuple[ModelRole, ModelRole]:
    """Give the roles of A and B, of the kind of model that is shown."""
    return ("view_model", "other_view_model") if state.subject == "view" else ("flow_model", "other_flow_model")


def against(state: ViewState) -> str:
    """Tell what A is set against. Until the user says, that is a B that they have chosen, or else any controls."""
    a, b = roles(state)
    chosen = AGAINST.of(state)
    if chosen in _OPTIONS and (chosen != "controls" or _controls_of(state.model_key(a))):
        return chosen
    if state.model_key(b) not in (ViewState().model_key(b), state.model_key(a)):
        return "second"
    return "controls" if _controls_of(state.model_key(a)) else "none"


def compared_keys(request: Request) -> tuple[str, ...]:
    """List the keys of A and of the models that are set against it. A learned camera brings its controls."""
    state = request.view_state
    a, b = map(state.model_key, roles(state))
    choice = against(state)
    if choice == "none":
        return (a,)
    others = [] if choice == "controls" else [b]
    if choice == "opened" and state.subject == "view":
        others = [model.key for model in request.opened_view_models if model.key != a] or others
    controls = dict.fromkeys(control for key in (a, *others) for control in _controls_of(key))
    return (a, *others, *(key for key in controls if key not in (a, *others)))


def compared_models(request: Request) -> list[ModelReference]:
    return [request.references.get(key, key) for key in compared_keys(request)]


def _controls_of(key: str) -> list[str]:
    """Name a pair's classifier alone and, if its camera is learned, behind the best fixed rule."""
    pair = spelling.split_pair(key)
    if not pair:
        return []
    return [pair[0]] if pair[1] in FIXED else [pair[0], spelling.joined(pair[0], BASELINE)]


def focus_of(request: Request) -> Focus:
    """Give the chosen row. Its model is one that is compared, if any is."""
    state = request.view_state
    place = min(_MODEL.of(state), len(compared_keys(request)) - 2)
    return Focus(max(place, 0), _QUANTITY.of(state), _GROUP.of(state))


def focus_changes(state: ViewState, focus: Focus) -> dict[str, object]:
    """Give the change of the view state that chooses a row."""
    values = {_MODEL.name: focus.model, _QUANTITY.name: focus.quantity, _GROUP.name: focus.group}
    return {"own": tuple((dict(state.own) | values).items())}


def model_controls(request: Request) -> list[Control]:
    """Give the badge of A, the choice of what to set it against, and the badge of any B."""
    state = request.view_state
    a, b = roles(state)
    choice = against(state)
    offered = {
        "controls": bool(_controls_of(state.model_key(a))),
        "opened": state.subject == "view" and (len(request.opened_view_models) > 1 or choice == "opened"),
    }
    options = [(text, key) for key, text in _OPTIONS.items() if offered.get(key, True)]
    how_many = Choice(AGAINST, _ABOUT, options, shown=choice)
    if choice == "second":
        return [how_many, Label("A"), ModelChoice(a), Label("B"), ModelChoice(b)]
    return [how_many, ModelChoice(a)]
