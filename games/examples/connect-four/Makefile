# The header is all that a game needs from Parlor.
HEADERS = ../../abi/include
CFLAGS = -std=c99 -O2 -Wall -Wextra -pedantic
LIBRARY = libconnect-four.$(if $(filter Darwin,$(shell uname)),dylib,so)

$(LIBRARY): connect_four.c $(HEADERS)/parlor_game.h
	$(CC) $(CFLAGS) -I$(HEADERS) -shared -fPIC -fvisibility=hidden -o $@ connect_four.c

.PHONY: clean
clean:
	rm -f $(LIBRARY)
