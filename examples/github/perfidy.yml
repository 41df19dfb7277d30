# For a kernel tree: copy this to .github/workflows/, and set the repository's variable
# PERFIDY_REPOSITORY to the git URL of perfidy. A pull request fails only for what it broke.
name: perfidy

on: [push, pull_request]

permissions:
  contents: read

jobs:
  regress:
    runs-on: ubuntu-latest
    container: debian:13
    timeout-minutes: 90
    env:
      PERFIDY_REPOSITORY: ${{ vars.PERFIDY_REPOSITORY }}
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - name: Install perfidy
        run: |
          apt-get update
          apt-get install -y --no-install-recommends git ca-certificates flex bison bc xz-utils
          git clone --depth 1 "$PERFIDY_REPOSITORY" /opt/perfidy
          /opt/perfidy/scripts/setup.sh fuzz
          make -C /opt/perfidy -j"$(nproc)" install

      - uses: actions/checkout@v7
        with:
          path: linux
          persist-credentials: false

      - uses: actions/checkout@v7
        if: env.BASE != ''
        with:
          ref: ${{ env.BASE }}
          path: base
          persist-credentials: false

      - name: Build the kernels
        run: |
          perfidy-kernel --tree linux --out build
          if [ -n "$BASE" ]; then perfidy-kernel --tree base --out build-base; fi

      - name: Run the regression corpus
        run: >
          perfidy regress --kernel build ${BASE:+--baseline build-base}
          --require time,count --out failures --format junit > perfidy.xml

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: perfidy
          # Not failures/private-*, which may be security bugs: run those tests again at home.
          path: |
            perfidy.xml
            failures/[0-9]*
