// `diff --variant`: what `rpm` would change. Nothing is fetched, built or written.
#pragma once

#include "diff/changes.h"
#include "pipeline/pipeline.h"

struct preview {
    package_changes changes;
    const char *refusal; // why `rpm` would stop before its builds; or NULL
};

bool preview_publication(const struct project *project, const struct request_options *request,
                         const struct plan_options *plan, const struct publish_options *publish,
                         struct preview *preview, struct error *error);
