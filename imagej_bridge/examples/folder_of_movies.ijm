// Finds the divisions in every TIFF movie of a folder. Each gets a result folder beside it.
mitodix = "mitodix"; // or its full path
folder = getArgument();
if (folder == "") folder = getDirectory("Choose the folder of movies");

names = getFileList(folder);
for (i = 0; i < names.length; i++) {
    if (endsWith(toLowerCase(names[i]), ".tif") && !startsWith(names[i], ".")) {
        movie = folder + File.separator + names[i];
        out = folder + File.separator + File.getNameWithoutExtension(movie) + "_mitodix";
        summary = exec(mitodix, "detect", movie, "--out", out, "--export", "rois");
        // A macro sees no exit status. Success is a summary line.
        if (indexOf(summary, "events.csv") < 0) summary = "failed: run it in a terminal to see why";
        print(names[i] + ": " + summary);
    }
}
