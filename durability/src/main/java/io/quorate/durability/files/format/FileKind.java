package io.quorate.durability.files.format;

import io.quorate.durability.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The kinds of numbered file in a replica's directories. A name is twenty digits and a suffix, so names sort by number.
 */
public enum FileKind {
    SEGMENT(".log"),
    /** An obsolete segment's file that is kept for reuse. */
    FREE(".free"),
    CHECKPOINT(".checkpoint"),
    /** A checkpoint's file while it is written or deleted. */
    DRAFT(".draft");

    private static final int DIGITS = 20;

    private final String suffix;
    private final Pattern pattern;

    FileKind(String suffix) {
        this.suffix = suffix;
        this.pattern = Pattern.compile("0[0-8][0-9]{18}" + Pattern.quote(suffix));
    }

    public Path in(Path directory, long number) {
        String digits = Long.toString(number);
        return directory.resolve("0".repeat(DIGITS - digits.length()) + digits + suffix);
    }

    /** The numbers of the files of this kind, ascending. */
    public List<Long> list(Disk disk, Path directory) throws IOException {
        return disk.list(directory).stream()
                .filter(pattern.asMatchPredicate())
                .map(name -> Long.valueOf(name.substring(0, DIGITS)))
                .toList();
    }
}
