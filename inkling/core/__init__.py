"""What every other package needs: traits, errors, demographics, text cleaning, validation and results."""
