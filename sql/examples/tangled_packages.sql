-- Which two folders depend on each other? Each row shows the weaker direction, which is the easier one to remove.
SELECT weak.repo, weak.folder, weak.target_folder, weak.uses, strong.uses AS uses_back, weak.path, weak.line
FROM package_dependencies AS weak
JOIN package_dependencies AS strong
    ON (strong.repo, strong.folder, strong.target_repo, strong.target_folder)
     = (weak.target_repo, weak.target_folder, weak.repo, weak.folder)
WHERE (weak.uses, weak.repo, weak.folder) < (strong.uses, strong.repo, strong.folder)
ORDER BY weak.uses, weak.repo, weak.folder, weak.target_folder;
