# Needs a runner whose containers are privileged. Keep that runner protected.
rootaudit:
  image: golang:1.26
  tags: [privileged]
  rules:
    - if: $CI_COMMIT_REF_PROTECTED == "true"
  script:
    - apt-get update && apt-get install -y nodejs npm
    - npm ci && npm run build
    - go install github.com/rootaudit/rootaudit/cmd/rootaudit@main
    - rootaudit run --out rootaudit-out -- node dist/index.js {root}
  artifacts:
    when: always
    paths: [rootaudit-out]
    reports:
      junit: rootaudit-out/report.xml
