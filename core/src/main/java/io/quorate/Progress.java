package io.quorate;

/** Receives reports on the progress of a long task. It is called often, on the thread that does the work. */
@FunctionalInterface
public interface Progress {
    /** Ignores everything. */
    Progress NONE = (task, done, total) -> {};

    /**
     * Reports on one step of the task.
     *
     * @param task what is being done, for a person to read
     * @param total in the unit of {@code done}; 0 if it is not known
     */
    void report(String task, long done, long total);
}
