package io.quorate.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Another system in a comparison, driven through a child process that starts its cluster and acts as its client. That
 * process prints {@code ready}, and then answers each line of JSON that holds a {@link LoadSpec} with one that holds a
 * {@link SpeedSample}. It stops its cluster when its input ends.
 *
 * <p>In Java, {@link #serve} and {@link LoadSession#measure} do all but the sending. One exchange looks like this:
 *
 * <pre>
 * {"requestBytes":0,"replyBytes":0,"clients":8,"inFlight":400,"rate":0,"readPercent":0,"seconds":5}
 * {"opsPerSecond":0,"p50Micros":0,"p99Micros":0,"maxMicros":0,"unsent":0,"errors":0,"firstError":""}
 * </pre>
 */
public final class ExternalSystem implements BenchmarkedSystem {
    private static final String READY = "ready";
    private static final int CLOSING_SECONDS = 60;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String name;
    private final Process process;
    private final BufferedWriter loads;
    private final BufferedReader samples;

    ExternalSystem(String name, List<String> command) throws IOException {
        this.name = name;
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        loads = process.outputWriter(UTF_8);
        samples = process.inputReader(UTF_8);
        String line = nextLine();
        while (!line.equals(READY)) {
            line = nextLine();
        }
    }

    /**
     * Runs the child process's side of the protocol. Anything else that the process prints from now on goes to standard
     * error.
     */
    public static void serve(BenchmarkedSystem system) throws IOException, InterruptedException {
        PrintStream out = System.out;
        System.setOut(System.err);
        out.println(READY);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            out.println(JSON.writeValueAsString(system.run(JSON.readValue(line, LoadSpec.class))));
        }
    }

    @Override
    public SpeedSample run(LoadSpec load) throws IOException {
        loads.write(JSON.writeValueAsString(load) + "\n");
        loads.flush();
        return JSON.readValue(nextLine(), SpeedSample.class);
    }

    @Override
    public void close() throws IOException {
        try {
            loads.close();
        } finally {
            process.onExit()
                    .completeOnTimeout(process, CLOSING_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .destroy();
        }
    }

    private String nextLine() throws IOException {
        String line = samples.readLine();
        if (line == null) {
            throw new IOException("The process of " + name + " has ended; its own messages are above.");
        }
        return line;
    }
}
