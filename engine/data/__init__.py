"""From a file to typed columns, and from those to the rows that learners see."""
