concepts:
  Pay: [pay]
