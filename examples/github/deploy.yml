# Copy to .github/workflows/deploy.yml. It needs `live` in robotslint.yaml.
name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      rollback:
        description: Let undeclared changes to robots.txt through
        type: boolean

permissions:
  contents: read

# A second deploy would change the live file under the first one's checks.
concurrency: production

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Compare with the live file
        uses: OWNER/robotslint@main
        with:
          allow-changes: ${{ inputs.rollback || false }}

      - name: Deploy
        run: ./deploy.sh # your own command

      - name: Prove that the new file is served
        uses: OWNER/robotslint@main
        with:
          command: verify
          wait: 5m
