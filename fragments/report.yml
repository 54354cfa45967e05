purpose: The clerk writes up the debate and its count
parameters:
  recommendation: 3 sentences
  most: 4  # Items in each list.
  id: report
  into:
  title:
  sees: [question, files, options, debate, count]
  prompt: >-
    Write the committee's report for a reader who did not hear the debate. The vote came out
    "{{ count.winner or 'undecided' }}". Say what to do, with the facts that decided it. Name no
    member and no vote count. Keep the disagreement: do not smooth it over.

steps:
  - id: $id
    into: $into
    title: $title
    stage: SYNTHESIZE
    ask: clerk
    sees: $sees
    prompt: $prompt
    lead_in:
      recommendation: Our answer is <choice>, and the fact that decides it is that
      evidence_gaps: We do not know
      would_change: We would decide otherwise if
    returns:
      choice: one of options + ([] if count.winner else ['undecided'])
      recommendation: $recommendation
      conditions: [sentence -- what must hold for the recommendation to stand, 0..$most]
      key_tensions: [sentence -- two things that pull against each other, 1..$most]
      evidence_gaps: [sentence, 1..$most]
      would_change: sentence
      confidence: 0.0..1.0
