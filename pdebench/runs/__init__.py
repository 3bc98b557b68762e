"""A run: solving a job, and saving, loading, resuming and summarizing its folder."""
