concepts:
  Pay: [pay]
  Stop: [stop]
