# For a kernel tree: include this from .gitlab-ci.yml, and set the project's CI variable
# PERFIDY_REPOSITORY to the git URL of perfidy. A merge request fails only for what it broke.
perfidy:
  image: debian:13
  timeout: 90 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "1"
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends git ca-certificates flex bison bc xz-utils
    - git clone --depth 1 "$PERFIDY_REPOSITORY" /opt/perfidy
    - /opt/perfidy/scripts/setup.sh fuzz
    - make -C /opt/perfidy -j"$(nproc)" install
  script:
    - BASE=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}
    - perfidy-kernel --tree . --out /tmp/build
    - |
      if [ -n "$BASE" ]; then
        git fetch --depth 1 origin "$BASE"
        mkdir /tmp/base
        git archive "$BASE" | tar -x -C /tmp/base
        perfidy-kernel --tree /tmp/base --out /tmp/build-base
      fi
    - >
      perfidy regress --kernel /tmp/build ${BASE:+--baseline /tmp/build-base}
      --require time,count --out failures --format junit > perfidy.xml
  artifacts:
    when: always
    # Not failures/private-*, which may be security bugs: run those tests again at home.
    paths:
      - failures/[0-9]*/*
    reports:
      junit: perfidy.xml
