"""Where a study stands: its rounds, the plan for its present goal, and the advice."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from samplewise.errors import Conflict
from samplewise.models import ResultPart
from samplewise.questions.learning_curve import QUESTION
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.replanning import change
from samplewise.questions.learning_curve.result import LearningCurveResult
from samplewise.questions.learning_curve.wording import terms_for
from samplewise.report.document import Report
from samplewise.report.model import Cell, Column, ReportTable
from samplewise.studies.advice import Advice, advise, planned_with
from samplewise.studies.study import DATA_FIELDS, Round, StudyState
from samplewise.validation import validate


class StudyView(ResultPart):
    name: str
    summary: str = Field(description="What the last round showed, and what to do next.")
    advice: Advice | None = Field(description="Whether to go on or stop. Null while a round is being measured.")
    parameters: dict[str, Any] = Field(description="The pilot job's fields, with the roles that the first batch fixed.")
    rounds: list[Round]
    result: LearningCurveResult | None = Field(description="Of the last round that was measured, for the present goal.")


@dataclass(frozen=True)
class Measured:
    """What the job of the last measured round was asked, and what it found."""

    parameters: LearningCurveParameters
    measurement: Measurement


def view_of(study: StudyState, last: Measured | None) -> StudyView:
    parameters, result, advice = study.parameters(), None, None
    if last:
        rounds = [round for round in study.rounds if round.measured]
        parameters = change(last.parameters, study.goal)
        result, advice = advise(parameters, last.measurement, looks=len(rounds))
        result.findings[:0] = [found for found in rounds[-1].findings if found.code == "forecast_missed"]
        advice = advice if study.rounds[-1].measured else None
    return StudyView(
        name=study.name,
        summary=_summary(study, advice),
        advice=advice,
        parameters=parameters.model_dump(mode="json", exclude=DATA_FIELDS),
        rounds=study.rounds,
        result=result,
    )


def report_of(view: StudyView) -> Report:
    """The pilot's report, under the study's name and with its rounds."""
    if view.result is None:
        raise Conflict("study_not_measured", "A study has a report once a round has been measured.")
    looks = sum(round.measured is not None for round in view.rounds)
    asked = validate(LearningCurveParameters, view.parameters | {"name": view.name, "dataset_id": "study"})
    parameters = planned_with(asked, view.result, looks)
    report = Report.of(view.name, parameters, view.result, QUESTION.present)
    tables = [_rounds_table(view.rounds, parameters), *report.presentation.tables]
    return replace(report, presentation=replace(report.presentation, tables=tables))


def _summary(study: StudyState, advice: Advice | None) -> str:
    if not study.rounds:
        return "The study has no rows yet. Add a first batch."
    last = study.rounds[-1]
    if not last.is_over:
        return f"Round {len(study.rounds)} is being measured."
    if not advice:
        return f"The rows of round {len(study.rounds)} are kept, but are not measured. Send the last batch again."
    doubts = [found.message for found in last.findings if found.code == "batch_differs"]
    return " ".join([advice.message, last.message or "", *doubts])


def _rounds_table(rounds: list[Round], parameters: LearningCurveParameters) -> ReportTable:
    terms = terms_for(parameters)
    headings = [Column("Round", "count"), Column("Rows", "count"), Column(f"Measured {terms.name}", terms.format)]

    def forecast(round: Round) -> str:
        if not round.expected:
            return "none yet"
        low, high = map(terms.figure, terms.interval(round.expected.low, round.expected.high))
        return f"{terms.rate(round.expected.error)} ({low} to {high})"

    def outcome(round: Round) -> str:
        said = {None: "first measurement", True: "as forecast", False: "the forecast missed"}[round.as_forecast]
        return f"{said}; the batch differs from earlier rows" if round.moved_columns else said

    rows: list[list[Cell]] = [
        [number, round.rows, terms.value(round.measured.error), forecast(round), outcome(round)]
        for number, round in enumerate(rounds, 1)
        if round.measured
    ]
    return ReportTable("Rounds", [*headings, Column("Forecast, with its range"), Column("Outcome")], rows)
