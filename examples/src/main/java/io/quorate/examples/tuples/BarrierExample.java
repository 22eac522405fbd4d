package io.quorate.examples.tuples;

import io.quorate.Client;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.recipes.Barrier;
import java.nio.file.Path;
import java.time.Duration;

/** Waits until so many parties have started. Takes this party's name and their number. */
public final class BarrierExample {
    private BarrierExample() {}

    public static void main(String[] args) throws InterruptedException {
        try (Client client = Client.connect(Path.of(args[0]))) {
            Barrier start = new Barrier(new TupleSpace(client), "start", Integer.parseInt(args[2]));
            System.out.println(start.await(args[1], Duration.ofMinutes(1)) ? "all are here" : "some are missing");
        }
    }
}
