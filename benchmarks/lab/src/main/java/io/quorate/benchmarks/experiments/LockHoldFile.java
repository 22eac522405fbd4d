package io.quorate.benchmarks.experiments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * The file in which the lock experiment records who held the lock. Each holder appends a line when it begins and
 * another when it ends, with the word "begin" or "end", its fencing token and its process id.
 */
final class LockHoldFile {
    private LockHoldFile() {}

    static void append(Path file, String word, long token) throws IOException {
        Files.writeString(
                file, word + " " + token + " " + ProcessHandle.current().pid() + "\n", StandardOpenOption.APPEND);
    }

    /**
     * Returns the process id of each finished hold. It throws if two holds overlap, or if a token is not higher than
     * the one before.
     */
    static List<Long> read(Path file) throws IOException {
        String text = Files.readString(file);
        List<String> lines =
                text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        List<Long> holders = new ArrayList<>();
        long highest = 0;
        for (int i = 0; i + 1 < lines.size(); i += 2) {
            String[] begin = lines.get(i).split(" ", -1);
            long token = Long.parseLong(begin[1]);
            if (token <= highest || !lines.get(i + 1).equals("end " + token + " " + begin[2])) {
                throw new IllegalStateException(
                        "The lock failed at line " + (i + 1) + ": " + lines.subList(Math.max(0, i - 1), i + 2));
            }
            highest = token;
            holders.add(Long.parseLong(begin[2]));
        }
        return holders;
    }
}
