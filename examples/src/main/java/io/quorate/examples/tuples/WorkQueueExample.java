package io.quorate.examples.tuples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Client;
import io.quorate.tuples.Operation;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.recipes.WorkQueue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;

/** Puts its further arguments as jobs, then works until the queue is empty. A killed worker's job goes to another. */
public final class WorkQueueExample {
    private WorkQueueExample() {}

    public static void main(String[] args) throws InterruptedException {
        try (Client client = Client.connect(Path.of(args[0]))) {
            WorkQueue queue = new WorkQueue(new TupleSpace(client), "shout", Duration.ofSeconds(30));
            Stream.of(args).skip(1).forEach(word -> queue.put(word.getBytes(UTF_8)));
            for (var next = queue.take(Duration.ZERO); next.isPresent(); next = queue.take(Duration.ZERO)) {
                try (WorkQueue.Job job = next.get()) {
                    String result = new String(job.payload(), UTF_8).toUpperCase(Locale.ROOT);
                    // One step, so each job has one result, however often it was started.
                    if (job.finish(Operation.out(Tuple.of("shouted", result)))) {
                        System.out.println(result);
                    }
                }
            }
        }
    }
}
