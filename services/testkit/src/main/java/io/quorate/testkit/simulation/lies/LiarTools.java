package io.quorate.testkit.simulation.lies;

import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.CheckpointStore;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * What a {@link Liar} can use: its replica's keys, status and connections, the messages that it has seen, and a few
 * facts about the simulation that help it lie at the worst moment.
 */
public interface LiarTools {
    /** The replica's real keys. */
    ReplicaKeys keys();

    ReplicaSettings settings();

    RandomGenerator random();

    /** What the replica has sent and received since it began to lie. */
    SeenMessages seenMessages();

    /** Returns the replica's true status. */
    ReplyMessage.StatusReport status();

    CheckpointStore checkpoints();

    /** The addresses of the clients that are connected. */
    List<Integer> clients();

    String identity(int client);

    /** Sends a message in the replica's name, without passing it through the liar. */
    void send(int to, Message message);

    /** Whether the peer has read nearly all that this replica has sent it. */
    boolean isReadBy(int peer);

    /**
     * Returns the time until the peer next checks its timers. A real attacker could tell this from when the peer's
     * positions arrive.
     */
    long millisUntilTick(int peer);

    /** Runs an action after a while, if the replica is running then. */
    void later(long millis, Runnable action);

    void setClockError(long millis);

    /** A command that the service would execute, and that no client has sent. */
    byte[] unsentCommand();

    /** Returns the answer that the replica which is furthest behind would give. */
    byte[] stalestAnswer(byte[] question);

    /** Where the service's state lies in a checkpoint's bytes, or -1. */
    int findState(byte[] checkpoint);

    /**
     * Returns real votes from the learners of the subject's view. Learners do not count toward f, so all of them may
     * help a liar.
     */
    List<Vote> learnersVotes(VoteSubject subject);

    /** Counts a lie that has been told. */
    void count(Lie lie);

    default int self() {
        return keys().self();
    }

    /** The newest view that has this replica, as far as it knows. */
    View members();

    default List<Integer> peers() {
        return members().everyone().stream()
                .map(Member::id)
                .filter(id -> id != self())
                .toList();
    }

    default int leader() {
        return members().leader(status().regency());
    }

    default List<Integer> somePeers() {
        return peers().stream().filter(id -> chance(0.5)).toList();
    }

    default boolean chance(double rate) {
        return random().nextDouble() < rate;
    }

    default <T> T pick(List<T> choices) {
        return choices.get(random().nextInt(choices.size()));
    }

    default Vote sign(VoteSubject subject) {
        return signatures().sign(members(), subject, self(), keys().voteKey());
    }

    default VoteSignatures signatures() {
        return new VoteSignatures(seenMessages().clusterId(), keys().scheme());
    }

    default PeerMessage.Ballot ballot(VoteSubject subject) {
        return new PeerMessage.Ballot(subject, sign(subject).signature());
    }
}
