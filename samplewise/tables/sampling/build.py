"""The steps from a table to a sample."""

from itertools import groupby

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.tables.formats.findings import about_file
from samplewise.tables.names import LabelHint, label_hint
from samplewise.tables.options import ColumnOptions
from samplewise.tables.reading import LeftOutColumn, SampleReading, counted, listed, quoted
from samplewise.tables.sample import Sample
from samplewise.tables.sampling import cautions
from samplewise.tables.sampling.features import check_amounts, fit_encoding, with_dates_as_days
from samplewise.tables.sampling.grouping import Grouping
from samplewise.tables.sampling.label import choose_label
from samplewise.tables.sampling.order import Arrangement, arrange
from samplewise.tables.sampling.roles import assign_roles
from samplewise.tables.sampling.target import about_guessed_task, check_varies, choose_task
from samplewise.tables.table import Table

FEWEST_ROWS = 4
MOST_NAMES_IN_FULL = 20


def build_sample(whole: Table, options: ColumnOptions, limits: Limits) -> Sample:
    """The labelled sample that these options make of a table in memory."""
    findings = about_file(whole.file)
    _check_rows(len(whole), "")
    label = choose_label(whole, options.label)
    name = whole.names[label]
    if options.label is None and label_hint(name) < LabelHint.LIKELY and name != whole.file.declared_label:
        findings.append(Finding("label_guessed", f"Took column {quoted(name)} as the label. `label` chooses."))
    table, positions = whole, np.arange(len(whole), dtype=np.int32)
    if (gaps := np.isnan(table.values[:, label])).any():
        findings.append(_about_gaps(table, gaps, label, "label"))
        table, positions = table.take(~gaps), positions[~gaps]
    task = choose_task(table, label, options.task, limits)
    if options.task == "auto":
        findings += about_guessed_task(table, label, task)
    roles = assign_roles(table, label, task, options, limits)
    findings = [*roles.findings, *cautions.about_other_label(table, label, roles.features), *findings]
    group, group_codes = (roles.grouping.column, roles.grouping.codes) if roles.grouping else (None, None)
    if group is not None and group_codes is not None and (gaps := np.isnan(group_codes)).any():
        findings.append(_about_gaps(table, gaps, group, "group"))
        table, positions, group_codes = table.take(~gaps), positions[~gaps], group_codes[~gaps]

    texts = np.array(sorted(roles.texts), np.int64)
    worded = [*roles.categories, *roles.texts]
    numeric = np.setdiff1d(roles.features, worded)
    check_amounts(table, numeric)
    table = with_dates_as_days(table, numeric)
    repeats = "collapse" if roles.texts and options.repeats == "auto" else options.repeats
    arrangement = arrange(table, roles.features, label, group_codes, repeats)
    rows, columns = arrangement.rows, arrangement.columns
    _check_rows(len(rows), " once repeats count as one (`repeats=keep` keeps them)")
    check_varies(table, label, rows)
    classes = _class_names(table, label, arrangement) if task == "classification" else ()
    groups = None if arrangement.groups is None else int(arrangement.groups[-1]) + 1
    if roles.grouping:
        findings += _about_group(table, roles.grouping, groups or 0, is_guess=options.group is None)
    amounts, categories = columns[~np.isin(columns, worded)], columns[np.isin(columns, list(roles.categories))]
    encoding = fit_encoding(table, rows, amounts, categories, texts, limits)

    findings += cautions.about_left_out(table, roles.left_out)
    findings += cautions.about_spellings(table, {label, -1 if group is None else group, *roles.categories})
    findings += cautions.about_imputation(table, encoding)
    findings += arrangement.findings
    if classes:
        findings += cautions.about_scarce_classes(classes, arrangement)
        findings += cautions.about_giveaways(table, arrangement)
    counts = zip(classes, np.bincount(arrangement.labels).tolist(), strict=False)
    reading = SampleReading(
        rows=len(rows),
        features=len(encoding.centre) + (0 if table.sparse is None else table.sparse.shape[1]),
        task=task,
        classes=len(classes),
        groups=groups,
        class_counts=dict(sorted(counts, key=lambda item: (-item[1], item[0]))),
        label=name,
        group=None if group is None else table.names[group],
        rows_in_file=len(whole),
        repeats_removed=len(table) - len(rows),
        imputed_cells=int(encoding.gaps.sum()),
        columns_used=_in_runs(table, roles.features.tolist()),
        text_columns=[table.names[column] for column in texts],
        left_out=[LeftOutColumn(column=table.names[column], reason=why) for column, why in roles.left_out.items()],
        file=table.file,
    )
    return Sample(
        labels=arrangement.labels if classes else table.values[rows, label].astype(np.float64),
        classes=classes,
        groups=arrangement.groups,
        table_rows=positions[rows],
        feature_columns=tuple(table.names[column] for column in roles.features.tolist()),
        reading=reading,
        findings=tuple(findings),
        encoding=encoding,
        load_table=lambda: whole,
    )


def _check_rows(rows: int, condition: str) -> None:
    if rows < FEWEST_ROWS:
        raise InvalidInput(
            "too_few_rows",
            f"Too few rows: the data has {counted(rows, 'row')}{condition}, and a curve needs at least {FEWEST_ROWS}.",
        )


def _about_gaps(table: Table, gaps: np.ndarray, column: int, role: str) -> Finding:
    """Counts the rows that are left out for an empty label or group. Raises if too few remain."""
    name, numbers = quoted(table.names[column]), table.row_numbers[gaps].tolist()
    _check_rows(len(table) - len(numbers), f" with a {role} in column {name}")
    message = f"Left out {counted(len(numbers), 'row')} with a missing {role} in {name}: row {listed(numbers, 5)}."
    return Finding(f"rows_without_{role}", message)


def _class_names(table: Table, label: int, arrangement: Arrangement) -> tuple[str, ...]:
    examples = np.empty(arrangement.labels.max() + 1, np.int64)
    examples[arrangement.labels] = arrangement.rows
    return tuple(table.text_of(label, value) for value in table.values[examples, label])


def _about_group(table: Table, grouping: Grouping, groups: int, is_guess: bool) -> list[Finding]:
    if groups < 2:
        name = None if grouping.column is None else table.names[grouping.column]
        raise InvalidInput(
            "one_group",
            "All rows are in one group, so none can be held out. Name another column with `group`, or set `no_group`.",
            field="group",
            column=name,
        )
    message = (
        f"{grouping.cause}, so {groups:,} groups are drawn and held out whole: related rows would predict each other. "
        "`group` names a column to group by, and `no_group` treats rows as independent."
    )
    return [Finding("group_detected", message)] if is_guess else []


def _in_runs(table: Table, columns: list[int]) -> list[str]:
    """The columns' names. Among many, `first … last` stands for a run of neighbours."""
    if len(columns) <= MOST_NAMES_IN_FULL:
        return [table.names[column] for column in columns]
    shown = []
    for _, run in groupby(enumerate(columns), key=lambda item: item[1] - item[0]):
        names = [table.names[column] for _, column in run]
        shown += names if len(names) < 3 else [f"{names[0]} … {names[-1]}"]
    return shown
