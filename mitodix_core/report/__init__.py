"""report.html: one offline page on which to check and correct a result."""
