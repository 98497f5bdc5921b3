"""What happens around the jobs: making the plan, starting a run, sizing its jobs, following it and cleaning up."""
