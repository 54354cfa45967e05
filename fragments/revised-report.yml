purpose: The clerk writes the report again, to meet the evaluator's points
parameters:
  recommendation: 3 sentences
  most: 4

steps:
  - use: report
    with:
      recommendation: $recommendation
      most: $most
      id: redraft
      into: report
      title: Revised report
      sees: [question, files, options, debate, report, critique, positions, count]
      prompt: >-
        Write the report again, so that it meets each of the evaluator's points. The latest vote came
        out "{{ count.winner or 'undecided' }}". Name no member and no vote count.
