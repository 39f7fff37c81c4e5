"""The Data set workspace: a model's results on every clip, beside the open clip."""

from viewshift.evaluation.data_set_inference import DataSetResults, infer_data_set
from viewshift.panels.contents import Views
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.data_set_cells import data_set_cells, data_set_models, data_set_remarks
from viewshift.workspaces.query import Answers, Query
from viewshift.workspaces.view_state import ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace

InferenceQuery = Query[DataSetResults | str]  # the results so far, or why there are none


def _inference(role: ModelRole) -> InferenceQuery:
    return Query(
        f"data-set inference of {role}",
        compute=lambda request, progress: infer_data_set(request.catalogue.clips, request.model(role), progress),
        blank=lambda _, message: message,
        models=(role,),
        per_clip=False,
        heavy=True,
    )


VIEW_INFERENCE = _inference("view_model")
FLOW_INFERENCE = _inference("flow_model")


def inference_query(state: ViewState) -> InferenceQuery:
    """Give the query that runs the chosen kind of model over the data set."""
    return VIEW_INFERENCE if state.subject == "view" else FLOW_INFERENCE


def _views(answers: Answers) -> Views | None:
    """Give the open clip's panels, if it has a skeleton."""
    return None if answers.why_unavailable(VIEW_PANELS) else answers[VIEW_PANELS]


def _results(answers: Answers) -> DataSetResults | str:
    return answers[inference_query(answers.request.view_state)]


DATA_SET = Workspace(
    "data set",
    "What happens over the whole data set?",
    queries=lambda state: [VIEW_PANELS, inference_query(state)],
    cells=lambda answers: data_set_cells(_results(answers), _views(answers), answers.request.view_state),
    models=lambda answers: data_set_models(_results(answers), _views(answers)),
    remarks=lambda answers: data_set_remarks(_results(answers), answers.request.view_state),
)
