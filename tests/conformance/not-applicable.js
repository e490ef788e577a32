// The checks that Witmoot cannot be put to, by reason. A name is a scenario, or `scenario/check`; `*` ends a prefix.
export const notApplicable = {
  "calls one of the suite's fixture tools": [
    "elicitation-sep*",
    "http-custom-header-server-validation",
    "input-required-result-basic-*",
    "input-required-result-capability-check",
    "input-required-result-ignore-extra-params",
    "input-required-result-missing-input-response",
    "input-required-result-multi*",
    "input-required-result-request-state",
    "input-required-result-result-type",
    "input-required-result-tampered-state",
    "json-schema-2020-12",
    "server-stateless/sep-2575-http-server-no-independent-requests-on-stream",
    "server-stateless/sep-2575-missing-capability-http-400",
    "server-stateless/sep-2575-server-no-log-without-loglevel",
    "server-stateless/sep-2575-server-rejects-undeclared-capability",
    "tools-call-*",
  ],
  "gets one of the suite's fixture prompts": ["input-required-result-non-tool-request", "prompts-get-*"],
  "reads one of the suite's fixture resources": ["resources-read-*", "resources-templates-read"],
  "completes a fixture prompt's argument, and Witmoot does not declare `completions`": ["completion-complete"],
  "watches a fixture resource, and Witmoot does not declare `subscribe`": [
    "resources-subscribe",
    "resources-unsubscribe",
  ],
  "is of the optional tasks extension, which Witmoot does not declare": ["tasks-*"],
};
