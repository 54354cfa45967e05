# A baseline for committee batch --compare: what the same members decide if they never talk.
protocol: vote
purpose: Independent answers, counted, with no talk
rubric: none
roles:
  members: 1..99
  clerk: {brief: You set the ballot and take no side.}
isolation:
  - {keep: members, from: [others positions], via: [critique]}

steps:
  - use: framing
  - id: positions
    title: Votes
    ask: members
    tools: all
    max_lookups: 8
    sees: [question, files, options]
    prompt: >-
      Answer the question on your own. There is no debate, and the answers will only be counted.
      Work it through from the material and from what you know, and then choose.
    returns:
      reason: text -- your answer and your working
      correct_answer: choice
      confidence: 0.0..1.0 -- the chance that you are right
    lead_in: "I vote <choice>, because"
    small:
      prompt: Answer from the facts. {{ question | if_short }}
      # If the field is named vote, a small model says yes to everything.
      returns: {correct_answer: choice, reason: sentence, confidence: 0.0..1.0}
  - {id: count, compute: tally, with: {votes: positions, options: options}}
  - {stop: undecided, when: not count.winner}
  - stop: decided

output:
  deliverable: positions
  decision: count
  deliberation:
    recommendation: positions | selectattr('choice', 'eq', count.winner) | map(attribute='reason') | first
