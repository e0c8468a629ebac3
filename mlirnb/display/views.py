"""The view of each kind of result. Importing this is what makes the functions in `support/views.py` work."""

from mlirnb.core.trace import Step
from mlirnb.debug.alternatives import Divergence
from mlirnb.debug.provenance import OpProvenance
from mlirnb.debug.report.bug_report import BugReport
from mlirnb.debug.values.accuracy import Errors
from mlirnb.debug.values.mapping import KeptValue, Values
from mlirnb.debug.verdict import Verdict
from mlirnb.display import (
    accuracy,
    bug_reports,
    inspection,
    profiles,
    progress,
    steps,
    tables,
    timings,
    values,
    verdicts,
)
from mlirnb.support.progress import Bar
from mlirnb.support.tables import Table
from mlirnb.support.views import graph, html, plot
from mlirnb.timing.profiling import Profile
from mlirnb.timing.report import Report
from mlirnb.timing.studies import Scaling

html.register(Bar, progress.bar_html)
html.register(BugReport, bug_reports.static_bug_report)
html.register(Divergence, inspection.static_divergence)
html.register(Errors, accuracy.static_errors)
html.register(KeptValue, values.static_value)
html.register(Step, steps.static_step)
html.register(OpProvenance, inspection.static_story)
html.register(Profile, profiles.static_profile)
html.register(Table, tables.static_table)
html.register(Values, values.static_values)
html.register(Verdict, verdicts.static_verdict)

plot.register(Errors, accuracy.plot_errors)
plot.register(Profile, profiles.plot_profile)
plot.register(Report, timings.plot_report)
plot.register(Scaling, timings.plot_scaling)

graph.register(Errors, accuracy.errors_graph)
graph.register(Profile, profiles.profile_graph)
