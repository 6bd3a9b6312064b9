"""What every package uses: array types, string arrays, threads and checks of arguments."""
