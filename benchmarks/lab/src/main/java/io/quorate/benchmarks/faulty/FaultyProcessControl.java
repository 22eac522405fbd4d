package io.quorate.benchmarks.faulty;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * What every faulty process needs in order to be run by an experiment. It reads the experiment's signals from standard
 * input, and runs background threads that halt the whole process if one of them fails.
 */
public final class FaultyProcessControl {
    private FaultyProcessControl() {}

    /** Runs the action at the first byte, and returns at the end of the input. */
    public static void follow(Runnable action) throws IOException {
        if (System.in.read() >= 0) {
            action.run();
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    /** Hands over each line, and returns at the end of the input. */
    public static void followLines(Consumer<String> reader) {
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(reader);
    }

    /** Runs the step on a thread of its own until the process ends, with a pause after each run. */
    public static void repeat(String name, long pauseMillis, Runnable step) {
        background(name, () -> {
            while (true) {
                step.run();
                sleep(pauseMillis);
            }
        });
    }

    public static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            fail(e);
        }
    }

    public static void background(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((where, failure) -> fail(failure));
        thread.start();
    }

    /**
     * Logs the failure and halts the process. A faulty party that silently stopped attacking would make the cluster
     * look better than it is.
     */
    public static void fail(Throwable failure) {
        LoggerFactory.getLogger(FaultyProcessControl.class).error("This process stops", failure);
        Runtime.getRuntime().halt(1);
    }
}
