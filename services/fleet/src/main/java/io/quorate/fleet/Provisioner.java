package io.quorate.fleet;

import io.quorate.ReplicaStatus;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * Chooses addresses for replicas, and starts and stops them there. A fleet that was killed repeats its last call, so
 * every method must be safe to repeat. The fleet makes one call at a time.
 */
public interface Provisioner {
    /**
     * Says where a new replica is to listen. The name is not resolved.
     *
     * @param present the replicas that there are, whose addresses are taken
     */
    InetSocketAddress place(int id, List<ReplicaStatus> present) throws IOException, InterruptedException;

    /**
     * Starts the replica unless it runs. It need not wait for it to serve.
     *
     * @throws IOException if it cannot; the fleet then takes the newcomer out again
     */
    void start(Site site) throws IOException, InterruptedException;

    /**
     * Stops a replica that has left the cluster, or never joined it, and frees what it had.
     *
     * @throws IOException if it cannot; the fleet notes that, keeps the directory and goes on
     */
    void stop(Site site) throws IOException, InterruptedException;

    /**
     * Runs each replica as a process of this host, which outlives the fleet.
     *
     * @param quorate the words that run the {@code quorate} command, to which {@code replica DIRECTORY} is added
     */
    static Provisioner localProcesses(List<String> quorate) {
        return new LocalProcesses(List.copyOf(quorate));
    }

    /**
     * Runs the operator's own commands, one after another, until one fails. Each is a list of arguments, which no shell
     * sees. In any of them {@code {id}}, {@code {host}}, {@code {port}} and {@code {directory}} stand for the site's.
     *
     * @param place prints {@code HOST:PORT} as its last line, and knows only {@code {id}}
     * @param patience how long one command may take
     * @throws io.quorate.ConfigurationException if a command is empty, or names a placeholder that it cannot have
     */
    static Provisioner commands(
            List<String> place, List<List<String>> start, List<List<String>> stop, Duration patience) {
        return new Commands(place, start, stop, patience);
    }
}
