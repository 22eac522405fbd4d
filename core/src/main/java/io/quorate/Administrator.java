package io.quorate;

import java.nio.file.Path;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Administers a cluster with the private key of its certificate authority: it admits and revokes clients, and changes
 * the replicas. Each change is a signed request that is ordered like any other, and every replica checks the signature.
 * Calls time out and fail as a {@link Client}'s do, and are safe to repeat. Thread-safe.
 *
 * <p>A change of the replicas throws {@link RefusedException}, with the reason, if it would break n &gt;= 3f+1 (2f+1 in
 * the crash model) or leave fewer live members than the new quorum.
 */
public interface Administrator extends AutoCloseable {
    /** Connects with the key in a cluster's {@code admin} directory; see {@link Client.Builder#administer}. */
    static Administrator connect(Path directory) {
        return Client.builder().directory(directory).administer();
    }

    /**
     * Issues credentials for a client with this name. Any earlier credentials of that name stop working, as if they had
     * been revoked. Rights belong to the name. In a bundled service, a new name has the rights granted to {@code *},
     * and in a new cluster there are none.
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
     * Revokes all credentials with this name, until the name is added again. The client's sessions end, and no call
     * that it starts after this method returns can succeed.
     *
     * @return false if the name had never been added or revoked before, as is the case for a misspelt name or one
     *     from {@link Cluster#client}
     */
    boolean revokeClient(String name);

    /**
     * Issues a new certificate for a client's or replica's keys, valid for {@code certificate.lifetime} from now. No
     * replica needs to be running. The old credentials work until they expire. Renewing does not bring back a revoked
     * client or a removed replica.
     *
     * @throws ConfigurationException unless this cluster's authority issued the credentials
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

    /**
     * Makes a backup as {@link Client#backup} does. The administrator may always do so, regardless of
     * {@link Service#mayBackUp}.
     */
    Backup backup(Path file, String service, Progress progress);

    /** As {@link Client#status}. */
    ClusterStatus status();

    /**
     * Adds a replica as a learner, which follows the decisions but does not vote. It gains its vote automatically once
     * it runs and has caught up. Until then it is not counted in any quorum, so a wrong address does no harm. If the id
     * belongs to a learner that is down, that learner is replaced.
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

    /**
     * Changes the address at which others reach a replica. If it is running, it starts to listen there, unless its
     * settings say otherwise.
     */
    void moveReplica(int id, String host, int port);

    /**
     * Removes a replica, which stops by itself once the others no longer need it. Unless f has been {@linkplain
     * #setF(OptionalInt) fixed}, it is recomputed for the smaller cluster.
     *
     * @return false if there was no such replica
     * @throws RefusedException if f would fall to 0, unless this administrator comes from {@link #allowingFZero}
     */
    boolean removeReplica(int id);

    /**
     * Returns an administrator that may remove a member even if f then falls to 0. It shares this one's session, and
     * closing either closes both.
     */
    default Administrator allowingFZero() {
        return this;
    }

    /** Fixes how many faults the cluster tolerates. If empty, it tolerates as many as its size allows, as at first. */
    void setF(OptionalInt f);

    /**
     * Gives the votes of these 2f members more weight, so that they and any one other member form a quorum. That lowers
     * the latency if there are more than 3f+1 members and some are far away. An empty set makes all votes equal. So
     * does any later change of n or f that names no heavy members.
     *
     * <p>For example, with n = 7 and f = 1 a quorum is five members with equal votes. With weights it is three if both
     * heavy members take part, and six if one of them does not. With n = 10 and f = 2, it is seven with equal votes,
     * five with all four heavy members, and eight without two of them.
     *
     * @throws RefusedException unless the model is Byzantine, f is at least 1 and these are 2f of the members
     */
    void weigh(Set<Integer> heavy);

    /** As {@link #removeReplica(int)} and {@link #weigh}, in one change. */
    boolean removeReplica(int id, Set<Integer> heavy);

    /** As {@link #setF(OptionalInt)} and {@link #weigh}, in one change. */
    void setF(OptionalInt f, Set<Integer> heavy);

    /** Makes this member the leader. It can still be replaced later, like any leader that fails. */
    void lead(int id);

    /**
     * Predicts which leader and weights give the lowest latency, and changes nothing. It returns the present ones
     * unless others are better by both 3% and 2 ms.
     *
     * @throws UnavailableException if more than f members are down
     */
    Placement bestPlacement();

    /** As {@link #lead} and {@link #weigh}, in one change. */
    void place(int leader, Set<Integer> heavy);

    /**
     * Raises the {@linkplain Step#serviceVersion agreed version} of the service. This cannot be undone.
     *
     * @throws RefusedException unless every replica is up and {@linkplain Service#version supports} that version
     */
    void raiseServiceVersion(int version);

    /** Frees the threads and sockets. Closing twice is harmless. */
    @Override
    void close();
}
