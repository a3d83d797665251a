"""What `life run` shows with --window, --track and --loop: which area, and which generations.

Read `plan` first, which turns the flags into a Camera and a range of generations. `camera` has the
area that is shown and moves it, `motion` finds the period and displacement of a pattern, and `loop`
finds the generations that make up one period of what a Camera shows.
"""
