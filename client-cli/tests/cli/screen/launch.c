/* Runs a program with its input as its controlling terminal, as a terminal window does. */
#include <sys/ioctl.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count < 2 || setsid() < 0 || ioctl(0, TIOCSCTTY, 0) < 0) return 126;
    execv(words[1], words + 1);
    return 127;
}
