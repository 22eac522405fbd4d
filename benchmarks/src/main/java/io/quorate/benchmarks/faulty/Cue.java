package io.quorate.benchmarks.faulty;

import java.io.IOException;
import java.io.OutputStream;
import org.slf4j.LoggerFactory;

/** The experiment's two signals, on standard input. */
final class Cue {
    private Cue() {}

    /** Runs the action at the first byte, and returns at the end of the input. */
    static void follow(Runnable action) throws IOException {
        if (System.in.read() >= 0) {
            action.run();
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    static void background(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((where, failure) -> fail(failure));
        thread.start();
    }

    /** A faulty party that has broken down would make the cluster look better than it is. */
    static void fail(Throwable failure) {
        LoggerFactory.getLogger(Cue.class).error("This process stops", failure);
        Runtime.getRuntime().halt(1);
    }
}
