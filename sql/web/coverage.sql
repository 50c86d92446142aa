FROM coverage WHERE repo = $repo;
