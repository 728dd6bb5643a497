# One goal per branch. Each job commits the work and the goal file to its branch,
# so the next run of the workflow carries on from there on any machine.
name: goals

on:
  workflow_dispatch:

permissions:
  contents: write

jobs:
  goal:
    name: ${{ matrix.branch }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    concurrency:
      group: goal-${{ matrix.branch }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - branch: goal/api-v2
            objective: Every call site uses the v2 API, and no behaviour changes
            check: cargo test
          - branch: goal/clippy
            objective: Clippy passes with no new allow attribute
            check: cargo clippy --all-targets -- -D warnings
    env:
      BRANCH: ${{ matrix.branch }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The gate compares with the commit that the goal began on.
          fetch-depth: 0
          # The agent's shell gets no token to push with.
          persist-credentials: false

      - name: Install goal-state and the agent
        env:
          # A repository variable: the git URL that you install goal-state from.
          SOURCE: ${{ vars.GOAL_STATE_SOURCE }}
        run: |
          cargo install --locked --git "$SOURCE" goal-state
          npm install --global @anthropic-ai/claude-code

      - name: Switch to the goal's branch
        run: |
          git config user.name goal-state
          git config user.email goal-state@example.invalid
          git switch "$BRANCH" || git switch --create "$BRANCH"
          # While the agent works the goal file is untracked, so that its `git stash` or `git reset` leaves it alone.
          git rm -r --cached --quiet --ignore-unmatch .claude/goal
          git diff --cached --quiet || git commit --quiet --message "Pick up $BRANCH"

      - name: Work on the goal
        id: work
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OBJECTIVE: ${{ matrix.objective }}
          CHECK: ${{ matrix.check }}
          # A new ledger for each job, on a self-hosted runner too.
          XDG_STATE_HOME: ${{ runner.temp }}/state
        run: |
          goal-state run "$OBJECTIVE" --check "$CHECK" --protect /tests \
            --max-turns 30 --max-time 1h --agent claude \
            -- --permission-mode acceptEdits --allowedTools 'Bash(cargo:*)'

      - name: Keep the work, and the goal file while it is unfinished
        if: always()
        env:
          GH_TOKEN: ${{ github.token }}
          OUTCOME: ${{ steps.work.outcome }}
        run: |
          git add --all
          [ "$OUTCOME" = success ] || git add --force .claude/goal/*.json
          git diff --cached --quiet || git commit --quiet --message "Work on $BRANCH"
          gh auth setup-git
          git push origin "HEAD:refs/heads/$BRANCH"
