# yaml-language-server: $schema=../schemas/rubric.json
#
# The evaluator sees the question, the sources and the memo, and none of the debate.
# Grade the reasoning and not the answer, so that a well-argued no can pass.
rubric:
  name: Starter rubric
  criteria:
    answer:
      # Weights are shares of their sum: 40, 40% and 0.4 all work.
      weight: 40
      description: It says what to do, and why.
      # Yes/no questions where yes is good. The score, from 1 to 5, is computed from them.
      checks:
        - Does the work recommend a specific action?
        - Does the work give a specific reason for its answer?
    risks:
      weight: 30
      checks:
        - Does the work name a specific risk or trade-off?
    uncertainty:
      weight: 30
      checks:
        - Does the work name a specific fact that is still unknown?
        - Does the work say what would change the decision?
    # A contradicted or unsourced fact gives a criterion of this name its lowest score.
    accuracy:
      weight: 0
      required: true  # Below the pass mark, it fails the work whatever the total.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0  # A weighted total of at least this passes.
    reject: 2.5  # Below this, the committee is told to start again.
