# Jobs for a driver team's GitLab pipeline. They expect clfuzz on the runner's PATH,
# and an earlier job that leaves the driver in build/.
.clfuzz:
  variables:
    DRIVER: build/lib/libdriver.so
    STORE: /var/lib/clfuzz-ci/clfuzz.db # on the runner, so that it outlives the job

# Every merge request: has a fixed bug come back in this build? It works on
# a copy, so that a branch cannot mark a bug as fixed.
clfuzz-recheck:
  extends: .clfuzz
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - clfuzz merge --db copy.db "$STORE"
    - clfuzz recheck --db copy.db --icd "$DRIVER" --label "$CI_COMMIT_SHORT_SHA" --junit clfuzz.xml --fail-on regression
  artifacts:
    when: always
    reports:
      junit: clfuzz.xml

# Every night: look for new bugs, and fail if there is one.
clfuzz-nightly:
  extends: .clfuzz
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  timeout: 3h
  script:
    - clfuzz fuzz --db "$STORE" --icd "$DRIVER" --label "$CI_COMMIT_SHORT_SHA" --for 2h --fail-on-new
  after_script:
    - clfuzz summary --db "$STORE" --since "$CI_JOB_STARTED_AT" --markdown --post > summary.md
  artifacts:
    when: always
    paths: [summary.md]
