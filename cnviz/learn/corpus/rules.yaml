# Rules for the lessons.
concepts:
  Pay: [pay, settle]
  Cancel: [cancel]
  Bill: [bill, invoice]
  Line: [line]

interpretations:
  - when: Pay and Bill
    then: Pay(Bill)
  - when: Cancel and Line
    then: Cancel(Line)
