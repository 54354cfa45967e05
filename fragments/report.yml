purpose: The clerk writes up the debate and its count
parameters:
  id: report
  into:
  title:
  sees: [question, files, options, debate, count]
  prompt: Write the committee's report.
  small_prompt: >-
    Write the committee's report for a reader who did not hear the debate. The vote came out
    "{{ count.winner or 'undecided' }}". Say what to do, with the facts that decided it. Name no
    member and no vote count. Keep the disagreement: do not smooth it over.
  small_recommendation: 3 sentences
  small_items: 4

steps:
  - id: $id
    into: $into
    title: $title
    stage: SYNTHESIZE
    ask: clerk
    tools: all
    max_lookups: 3
    sees: $sees
    prompt: >-
      $prompt Its reader has to act on it, and sees nothing of the debate. The vote came out
      "{{ count.winner or 'undecided' }}". Open the recommendation with what to do. Then give the
      facts that decided it, the working behind any figure that it rests on, why each other option
      lost, and the next steps. Use only what stood up to challenge, and check it against the
      material. Keep any objection that went unanswered, in terms that its author would accept. Name
      no member and no vote count. Hold the recommendation to a page, and leave conditions and
      unknowns to their own fields.
    returns:
      choice: one of options + ([] if count.winner else ['undecided'])
      recommendation: text
      conditions: [text -- what must hold for the recommendation to stand, 0..8]
      key_tensions: [text -- two things that pull against each other, 1..8]
      evidence_gaps: [text -- an unknown that matters and how to find it out, 1..8]
      would_change: text -- the finding or threshold that would reverse the answer
      confidence: 0.0..1.0 -- the chance that the recommendation is right
    lead_in:
      recommendation: Our answer is <choice>, and the fact that decides it is that
      evidence_gaps: We do not know
      would_change: We would decide otherwise if
    small:
      prompt: $small_prompt
      returns:
        choice: one of options + ([] if count.winner else ['undecided'])
        recommendation: $small_recommendation
        conditions: [sentence -- what must hold for the recommendation to stand, 0..$small_items]
        key_tensions: [sentence -- two things that pull against each other, 1..$small_items]
        evidence_gaps: [sentence, 1..$small_items]
        would_change: sentence
        confidence: 0.0..1.0
