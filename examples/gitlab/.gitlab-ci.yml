# Merge into your .gitlab-ci.yml. The deploy job needs `live` in robotslint.yaml.
.robotslint:
  image: rust:1.100
  variables:
    ROBOTSLINT_REPOSITORY: https://github.com/OWNER/robotslint
  cache:
    key: robotslint
    paths: [.robotslint/]
    when: always
  before_script:
    # Builds only when the cache lacks this revision.
    - cargo install --locked --git "$ROBOTSLINT_REPOSITORY" --root .robotslint robotslint
    - export PATH="$PWD/.robotslint/bin:$PATH"

robots.txt:
  extends: .robotslint
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A merge request shows Code Quality findings only if its target branch has a report too.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # A merged results pipeline starts from the target branch, and any other from where the branches parted.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - |
      if [ -n "$base" ]; then
        git cat-file -e "$base" || git fetch --depth=1 origin "$base"
        compare=--base=$base
      else
        compare=--offline # the deploy job compares with the live file
      fi
    - robotslint check "$compare" --report gitlab=robots-quality.json --report junit=robots-junit.xml
  artifacts:
    when: always
    reports:
      codequality: robots-quality.json
      junit: robots-junit.xml

deploy:
  extends: .robotslint
  stage: deploy
  resource_group: production
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - robotslint check
    - ./deploy.sh # your own command
    - robotslint verify --wait 5m
