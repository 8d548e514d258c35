"""What keeps a site that anybody can reach safe and up."""
