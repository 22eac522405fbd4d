package io.quorate;

import java.nio.file.Path;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Gives a cluster orders, with the key of its authority. Each is an ordered request, whose signature every replica
 * checks. Calls end as a {@link Client}'s do, and repeating one is harmless. Thread-safe.
 *
 * <p>A change of the replicas throws {@link RefusedException}, with the reason, if it would break n &gt;= 3f+1 (2f+1
 * in the crash model) or leave fewer live members than the new quorum.
 */
public interface Administrator extends AutoCloseable {
    /** Connects with the key in a cluster's {@code admin} directory; see {@link Client.Builder#administer}. */
    static Administrator connect(Path directory) {
        return Client.builder().directory(directory).administer();
    }

    /**
     * Issues a client identity. Any earlier one of this name stops working, as if it had been revoked. Rights belong
     * to the name: in a bundled service a new one has those of {@code *}, which in a new cluster are none.
     *
     * @throws ConfigurationException unless the name is 1 to 64 ASCII letters, digits, dots, underscores or hyphens
     */
    Credentials addClient(String name);

    /**
     * Issues a client identity into a directory for {@link Client#connect}, in place of the credentials there.
     *
     * @throws ConfigurationException if the directory cannot be written, in which case nothing was ordered
     */
    void addClient(String name, Path directory);

    /**
     * Bars every identity of this name, until the name is added again. Its sessions end, and no call that it starts
     * after this one returns can succeed.
     *
     * @return false if the name was never added or revoked, as one from {@link Cluster#client} or a misspelt one
     */
    boolean revokeClient(String name);

    /**
     * Certifies the keys of a client or replica again, for the setting {@code certificate.lifetime} from now. It orders
     * nothing, so it needs no running replica. The old credentials work until their own end, and what is revoked or
     * removed stays so.
     *
     * @throws ConfigurationException unless this cluster's authority issued them
     */
    Credentials renew(Credentials credentials);

    /**
     * Renews the credentials in a client's or replica's directory. Whatever runs from it uses them after its next start.
     *
     * @return when they will expire
     */
    Instant renew(Path directory);

    /**
     * Orders a command of the service, which sees it as {@link Command#byAdministrator}, and waits for its result.
     * Whether repeating it is harmless is up to the service.
     */
    byte[] invoke(byte[] command);

    /** As {@link Client#backup}, whatever {@link Service#mayBackUp} says. */
    Backup backup(Path file, String service, Progress progress);

    /** As {@link Client#status}. */
    ClusterStatus status();

    /**
     * Registers a learner, which gains its vote by itself once it runs and has caught up. Until then it counts for
     * nothing, so a wrong address does no harm. If the id is that of a learner that is down, that one is replaced.
     *
     * @return its credentials, for {@link Replica.Builder#credentials}; start it with an empty data directory
     * @throws RefusedException if the id is a member's or a running learner's, or the address is taken
     */
    Credentials addReplica(int id, String host, int port);

    /**
     * As {@link #addReplica(int, String, int)}, for a replica that has made its own keys.
     *
     * @param publicKeys from {@link Replica.Builder#publicKeys}
     * @return its credentials, which hold no private key
     * @throws RefusedException if any replica of this cluster has ever had one of the keys
     */
    Credentials addReplica(int id, String host, int port, String publicKeys);

    /**
     * Gives a replica fresh keys. Whatever runs with the old ones is shut out, and stops. The replica keeps its id,
     * address and vote, and counts as one of the f faults until it runs with these credentials and has caught up.
     */
    Credentials replaceReplica(int id);

    /**
     * As {@link #replaceReplica(int)}, with keys from {@link Replica.Builder#publicKeys}.
     *
     * @throws RefusedException if any replica has ever had one of them, so a repetition needs new ones too
     */
    Credentials replaceReplica(int id, String publicKeys);

    /** Advertises a replica at another address. If it runs, it listens there unless its settings say otherwise. */
    void moveReplica(int id, String host, int port);

    /**
     * Takes a replica out. It stops by itself once the others no longer need it. Unless f was set it follows n.
     *
     * @return false if there was no such replica
     * @throws RefusedException if f would fall to 0, unless this is {@link #allowingFZero}
     */
    boolean removeReplica(int id);

    /**
     * This administrator, except that it may remove a member although f then falls to 0. Both share one session, and
     * closing either closes both.
     */
    default Administrator allowingFZero() {
        return this;
    }

    /** Fixes how many faults the cluster tolerates. If empty, it tolerates as many as its size allows, as at first. */
    void setF(OptionalInt f);

    /**
     * Gives these 2f members more weight, so that they and any one other are a quorum. That pays where there are more
     * than 3f+1 members and some are far away. With none, all votes are equal, as they are again after any change of n
     * or f that names no heavy members.
     *
     * @throws RefusedException unless the model is Byzantine, f is at least 1 and these are 2f of the members
     */
    void weigh(Set<Integer> heavy);

    /** As {@link #removeReplica(int)} and {@link #weigh}, in one change. */
    boolean removeReplica(int id, Set<Integer> heavy);

    /** As {@link #setF(OptionalInt)} and {@link #weigh}, in one change. */
    void setF(OptionalInt f, Set<Integer> heavy);

    /** Hands the lead to this member, until there is a reason to change it. */
    void lead(int id);

    /**
     * Predicts the leader and weights that give the lowest latency, and changes nothing. They are the present ones
     * unless others gain 3% and 2 ms.
     *
     * @throws UnavailableException if more than f members are down
     */
    Placement bestPlacement();

    /** As {@link #lead} and {@link #weigh}, in one change. */
    void place(int leader, Set<Integer> heavy);

    /**
     * Raises the {@linkplain Step#serviceVersion agreed version} of the service, for good.
     *
     * @throws RefusedException unless every replica is up and {@linkplain Service#version supports} it
     */
    void raiseServiceVersion(int version);

    /** Frees the threads and sockets. Closing twice is harmless. */
    @Override
    void close();
}
