"""The pages on which a cohort is found, checked and exported. Their blueprints, in the order of the menu."""

from service.web.pages import cohort, labels, overview, query, report, search, vocabulary

BLUEPRINTS = (
    search.routes,
    report.routes,
    cohort.routes,
    labels.routes,
    query.routes,
    vocabulary.routes,
    overview.routes,
)
