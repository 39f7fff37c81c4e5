"""Queries: the slow computations behind the panels, each with a typed result."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import Unfit
from viewshift.models.references import ModelReference
from viewshift.models.spec import Capability
from viewshift.panels.contents import Waiting
from viewshift.progress import Progress, silent
from viewshift.workspaces.view_state import ModelRole, ViewState

T = TypeVar("T")
LOADING = Waiting("Loading…")


class OpenedModel(NamedTuple):
    """A view model that the user has opened or trained."""

    key: str
    name: str


@dataclass(frozen=True)
class Request:
    """All that a query may read. It is immutable, so a worker thread can use it while the window moves on."""

    catalogue: Catalogue
    clip: Clip
    view_state: ViewState
    references: Mapping[str, ModelReference] = field(default_factory=dict)  # of the models that were opened, by key
    opened_view_models: tuple[OpenedModel, ...] = ()
    capabilities: Mapping[ModelRole, frozenset[Capability]] = field(default_factory=dict)  # as far as they are known
    wants_preview: bool = False  # the panel is still empty, so a partial result is better than none
    frame: int = 0  # that is showing, so that work can begin there. No final result may depend on it

    def model(self, role: ModelRole) -> ModelReference:
        """Give the model that the view state has in that role."""
        key = self.view_state.model_key(role)
        return self.references.get(key, key)

    def may(self, role: ModelRole, capability: Capability) -> bool:
        """Tell whether the model in that role may have a capability, before it has run."""
        return capability in self.capabilities.get(role, (capability,))

    @property
    def source_camera(self) -> int:
        """The number of the camera that the flow is predicted from."""
        return self.view_state.studio_source or self.clip.camera or 1

    @property
    def follows_any_class(self) -> bool:
        """Whether What if and Explanation follow a class of another data set. No model has the demo's classes."""
        return self.view_state.other_classes or self.clip.dataset.is_demo


@dataclass(frozen=True, eq=False)
class Query(Generic[T]):
    """A computation that gives a T. The window runs it in a worker, and again whenever its inputs change.

    Its inputs are the clip (or the catalogue), the models in `models`, and whatever `depends` returns. Anything else
    that `compute` reads from the request can go stale on the screen.
    """

    name: str  # names its thread
    compute: Callable[[Request, Progress], Iterable[T]]  # yields a fuller result whenever more is ready
    blank: Callable[[Clip, str], T]  # a result that holds only a message: LOADING, or an error
    models: tuple[ModelRole, ...] = ()
    depends: Callable[[Request], Hashable] = lambda request: None
    per_clip: bool = True  # else it is about the catalogue, and its result outlasts the open clip
    heavy: bool = False  # it waits a moment for the light queries, with which it would share a core
    live: bool = False  # it follows a drag, so work under way is dropped only once it has given a result

    def __str__(self) -> str:
        return self.name

    def subject(self, request: Request) -> Clip | Catalogue:
        """Give what the result is about. A result about anything else must leave the screen at once."""
        return request.clip if self.per_clip else request.catalogue

    def key(self, request: Request) -> Hashable:
        """Give a value that is equal for two requests if they have the same result."""
        models = tuple(request.view_state.model_key(role) for role in self.models)
        return self.subject(request), models, self.depends(request)

    def final_result(self, request: Request, progress: Progress = silent) -> T:
        """Compute in this thread, and give the last result."""
        results = self.compute(replace(request, wants_preview=False), progress)
        return deque(results, maxlen=1)[0]


AnyQuery = Query[Any]


class Results(Protocol):
    """The results to one request: `results[query]` has the type that the query declares."""

    @property
    def request(self) -> Request:
        """What was asked."""

    def __getitem__(self, query: Query[T]) -> T: ...

    def why_unavailable(self, query: AnyQuery) -> str:
        """Say why the query has no result for this clip, or give "" if it has one."""


def why_empty(results: Results, query: AnyQuery) -> str:
    """Give the message for a panel whose query has no result: the error, or else that it is loading."""
    return results.why_unavailable(query) or LOADING


class ComputedResults:
    """Results for a command: each is computed in the calling thread when first asked for, and errors are raised."""

    def __init__(self, request: Request, progress: Progress = silent) -> None:
        self.request = request
        self._progress = progress
        self._results: dict[AnyQuery, Any] = {}
        self._refusals: dict[AnyQuery, Unfit] = {}

    def __getitem__(self, query: Query[T]) -> T:
        if self.why_unavailable(query):
            raise self._refusals[query]
        return self._results[query]

    def why_unavailable(self, query: AnyQuery) -> str:
        """Say why the clip or the model does not suit the query, or give "" if they do."""
        if query not in self._results and query not in self._refusals:
            try:
                self._results[query] = query.final_result(self.request, self._progress)
            except Unfit as refusal:
                self._refusals[query] = refusal
        return str(self._refusals.get(query, ""))
